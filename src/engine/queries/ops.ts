export const opsQueries = {};
