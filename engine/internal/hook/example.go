package hook

// Example makes up an event of some kind, with the fields that a real one has.
func Example(kind Kind, pipeline string) Event {
	const table, model, fault = "example.orders", "example_model", "this is a test of the hook; nothing has failed"
	took := new(int64(1234))
	e := map[Kind]Event{
		DiscoverComplete:  {Metadata: Metadata{"connector_count": 2}},
		CompileComplete:   {Metadata: Metadata{"model_count": 3}},
		PipelineComplete:  {DurationMS: took, Metadata: Metadata{"table_count": 3}},
		PipelineError:     {Error: fault},
		BeforeMaterialize: {Table: table},
		AfterMaterialize:  {Table: table, DurationMS: took, Metadata: Metadata{"row_count": 100}},
		MaterializeError:  {Table: table, Error: fault},
		BeforeModelRun:    {Model: model},
		AfterModelRun:     {Model: model, DurationMS: took},
		ModelError:        {Model: model, Error: fault},
		BeforeChecks:      {Metadata: Metadata{"table_count": 3}},
		CheckResult:       {Metadata: Metadata{"check_name": "row_count", "passed": true, "severity": "error", "table": table}},
		AfterChecks:       {Metadata: Metadata{"total": 3, "passed": 3, "failed": 0}},
		DriftDetected:     {Table: table, Metadata: Metadata{"drifted_columns": []string{"total"}}},
		AnomalyDetected:   {Table: table, Metadata: Metadata{"description": fault}},
		BudgetBreach:      {Metadata: Metadata{"limit_type": "max_duration_ms", "limit": 1000, "actual": *took}},
	}[kind]
	e.Kind, e.RunID, e.Pipeline = kind, "run-test", pipeline
	return e
}
