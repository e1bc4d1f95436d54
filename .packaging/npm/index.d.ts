/** The native hookrun program. Spawn it directly: no second Node process is needed. */
export const binaryPath: string;
