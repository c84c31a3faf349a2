import type { ResourceCache } from "./resource.ts";

const DATABASE = "rask";
const STORE = "resources";
const SAVED_AT = "savedAt";
/** Nothing says when a game has replaced a resource for good, so old entries make way. */
const KEEP_MS = 90 * 24 * 3600 * 1000;
/** So that answers keep coming, and a full cache costs only some of the entries. */
const MAX_BATCH = 32;

type Ask = (store: IDBObjectStore) => IDBRequest;

/** Version 1 of the stored format: `{ data, savedAt }` under the hex SHA-256 of `data`. */
export function indexedDbCache(): ResourceCache {
  let database: Promise<IDBDatabase> | undefined;
  const open = (): Promise<IDBDatabase> => (database ??= openDatabase());
  const read = batched(open, "readonly");
  const write = batched(open, "readwrite", dropOld);
  return {
    get: async (hash) => (await read((store) => store.get(hash))).result?.data,
    set: (hash, data) => write((store) => store.put({ data, [SAVED_AT]: Date.now() }, hash)),
  };
}

/** A transaction takes milliseconds, so the requests that come during one share the next. */
function batched(
  open: () => Promise<IDBDatabase>,
  mode: IDBTransactionMode,
  after?: (store: IDBObjectStore) => void,
): (ask: Ask) => Promise<IDBRequest> {
  let asks: Ask[] = [];
  let last: Promise<IDBRequest[]> = Promise.resolve([]);
  const run = async (batch: Ask[]): Promise<IDBRequest[]> => {
    if (asks === batch) asks = [];
    const transaction = (await open()).transaction(STORE, mode);
    const store = transaction.objectStore(STORE);
    const requests = batch.map((ask) => ask(store));
    after?.(store);
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(requests);
      transaction.onabort = reject;
    });
  };
  return async (ask) => {
    if (asks.length === MAX_BATCH) asks = [];
    const batch = asks;
    const index = batch.push(ask) - 1;
    if (index === 0) last = last.catch(() => {}).then(() => run(batch));
    return (await last)[index]!;
  };
}

function dropOld(store: IDBObjectStore): void {
  const old = store.index(SAVED_AT).getAllKeys(IDBKeyRange.upperBound(Date.now() - KEEP_MS));
  old.onsuccess = () => old.result.forEach((key) => store.delete(key));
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
