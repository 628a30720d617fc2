export const pipelineQueries = {};
