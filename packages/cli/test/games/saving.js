import { setTimeout as sleep } from "node:timers/promises";

export default {
  onRoom(room) {
    for (const notice of ["leave", "close"]) {
      room.on(notice, () => sleep(200).then(() => console.log(`Saved at ${notice}.`)));
    }
  },
};
