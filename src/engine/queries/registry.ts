export const registryQueries = {};
