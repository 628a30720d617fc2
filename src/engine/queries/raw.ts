export const rawQueries = {};
