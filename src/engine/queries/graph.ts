export const graphQueries = {};
