/**
 * Keeps one save for each room's name, and a lease that says which server may write it. One instance
 * serves one server, which makes one call at a time for a name. A call that fails rejects.
 */
export interface RoomStore {
  /** Called once, before anything else. */
  open(): Promise<void>;
  /**
   * Takes the lease on a save, and gives the save, or undefined if there is none. It gives false if a
   * live server has the lease, unless `force` says that the cluster has taken the room from that one.
   */
  take(name: string, force: boolean): Promise<Uint8Array | undefined | false>;
  /**
   * Replaces the save in one step, or makes it and takes its lease. It gives false, and changes nothing,
   * if the lease has been released or taken since. The save may go after `keepMs`, which can be Infinity.
   */
  write(name: string, save: Uint8Array, keepMs: number): Promise<boolean>;
  /** Gives the lease up. This and `remove` do nothing without the lease. */
  release(name: string): Promise<void>;
  remove(name: string): Promise<void>;
  /** Ends all leases of this server. */
  close(): Promise<void>;
}
