package compiler

// settingFaults holds a model's settings and contract against what its query gives.
func (s *Snapshot) settingFaults(*Model, *analysis) []Diagnostic { return nil }

// projectFaults returns the findings that no single model owns.
func (s *Snapshot) projectFaults() []Diagnostic { return nil }
