package engine

import "rockygo/internal/project"

// ownStages holds the stages of each type of pipeline that neither discovers sources nor builds
// models. They run under the lock, on an open warehouse, and list what they did in Result.Tables.
var ownStages = map[string]func(*execution) []stage{
	project.LoadPipeline:     (*execution).loadStages,
	project.QualityPipeline:  (*execution).qualityStages,
	project.SnapshotPipeline: (*execution).snapshotStages,
}

func hasModels(pipeline *project.Pipeline) bool {
	return pipeline.Type == project.TransformationPipeline || pipeline.Type == project.ReplicationPipeline
}

func (e *Engine) pipelinesOfType(kind string) (names []string) {
	for _, p := range e.config.Pipelines {
		if p.Type == kind {
			names = append(names, p.Name)
		}
	}
	return names
}
