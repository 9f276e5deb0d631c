// The values that settings may take, wherever they are given: in the file, as an option or in a request.

/** A name stands in selectors and in comma-separated lists. */
export const INSTANCE_NAME = /^(?!(all|pid)$)[\p{L}\d_][\p{L}\p{M}\d_.@+-]*$/u;

export const THIS_MACHINE = 'local';

/** Room for a handoff's heading and something of its last message. */
export const LEAST_HANDOFF_BUDGET = 500;
