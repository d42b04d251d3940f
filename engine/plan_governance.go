package engine

import (
	"cmp"
	"maps"
	"slices"
)

// Governance is what the planned models' settings ask of their tables.
type Governance struct {
	Classifications []Classified
	// Masks has those of Classifications whose tag has a strategy.
	Masks      []Classified
	Retentions []Retained
}

// Classified is a column's tag, and in Masks its strategy in the plan's environment.
type Classified struct {
	Model    string `json:"model"`
	Column   string `json:"column"`
	Tag      string `json:"tag"`
	Strategy string `json:"resolved_strategy,omitempty"`
}

// Retained is how long a model's table keeps its past.
type Retained struct {
	Model string `json:"model"`
	Days  int64  `json:"duration_days"`
}

func (j *job) addGovernance(g *Governance) {
	for _, s := range j.steps {
		if !s.selected {
			continue
		}
		own := extras(s.model.Def)
		for _, column := range slices.Sorted(maps.Keys(own.Classification)) {
			c := Classified{Model: s.model.Name, Column: column, Tag: own.Classification[column]}
			g.Classifications = append(g.Classifications, c)
			if c.Strategy = cmp.Or(j.config.Mask.Environments[j.request.Env][c.Tag], j.config.Mask.Strategies[c.Tag]); c.Strategy != "" {
				g.Masks = append(g.Masks, c)
			}
		}
		if days, ok := own.Retention.Days(); ok {
			g.Retentions = append(g.Retentions, Retained{s.model.Name, days})
		}
	}
}

// maskFingerprint is "" unless the job applies masks, which one that copies tables and builds models does.
func (j *job) maskFingerprint() string {
	var g Governance
	if j.addGovernance(&g); j.replication == nil || g.Classifications == nil {
		return ""
	}
	parts := []string{"masks"}
	for _, m := range g.Masks {
		parts = append(parts, m.Model, m.Column, m.Strategy)
	}
	return digest(parts...)
}

func (e *Engine) warnOfUnknownEnv(env string) {
	if _, known := e.config.Mask.Environments[env]; env != "" && !known {
		e.warn("%s has no [mask.%s], so --env changes no mask", e.config.Path, env)
	}
}
