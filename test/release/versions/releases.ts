/** The commit of each release, oldest first. Today's code plays with every one of them. */
export const RELEASES = ["db0d1ebf6e24fad577a8e2b3ed1b50d94267310b"];

/** The release that `recordings/` came from, and the highest `ext_opcode` that it has. */
export const RECORDED = { commit: RELEASES[0], lastExtOpcode: 11 };
