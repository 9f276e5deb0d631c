// Preloaded into agentps. CLOCK_SHIFT=N puts its clock ahead by N milliseconds.
const { now } = Date;
Date.now = () => now() + Number(process.env.CLOCK_SHIFT);
