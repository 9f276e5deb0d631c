/** In a file of its own, so that help can name it without loading the server. */
export const DEFAULT_PORT = 7419;
