import type { ResourceCache } from "./resource.ts";

const DATABASE = "rask";
const STORE = "resources";
const SAVED_AT = "savedAt";
/** Nothing says when a game has replaced a resource for good, so old entries make way. */
const KEEP_MS = 90 * 24 * 3600 * 1000;

/** Version 1 of the stored format: `{ data, savedAt }` under the hex SHA-256 of `data`. */
export function indexedDbCache(): ResourceCache {
  let database: Promise<IDBDatabase> | undefined;

  const transact = async (
    mode: IDBTransactionMode,
    ask: (store: IDBObjectStore) => IDBRequest,
  ): Promise<{ data?: Uint8Array } | undefined> => {
    const transaction = (await (database ??= openDatabase())).transaction(STORE, mode);
    const request = ask(transaction.objectStore(STORE));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
    });
  };

  return {
    get: async (hash) => (await transact("readonly", (store) => store.get(hash)))?.data,
    set: (hash, data) =>
      transact("readwrite", (store) => {
        const now = Date.now();
        const old = store.index(SAVED_AT).getAllKeys(IDBKeyRange.upperBound(now - KEEP_MS));
        old.onsuccess = () => old.result.forEach((key) => store.delete(key));
        return store.put({ data, [SAVED_AT]: now }, hash);
      }),
  };
}

function openDatabase(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(DATABASE, 1);
    request.onupgradeneeded = () =>
      request.result.createObjectStore(STORE).createIndex(SAVED_AT, SAVED_AT);
    request.onerror = request.onblocked = reject;
    request.onsuccess = () => {
      // Another tab must be able to delete or upgrade the database.
      request.result.onversionchange = () => request.result.close();
      resolve(request.result);
    };
  });
}
