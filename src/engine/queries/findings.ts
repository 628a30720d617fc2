export const findingsQueries = {};
