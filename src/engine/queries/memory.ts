export const memoryQueries = {};
