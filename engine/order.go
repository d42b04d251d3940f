package engine

import (
	"errors"
	"fmt"
	"strings"
)

// checkOrder reports the models that may read another of the run without that being an edge.
func (x *execution) checkOrder() error {
	var doubts []string
	several := len(x.selectedNames()) > 1
	for _, s := range x.steps {
		// A depends_on is its author's word on what it reads.
		if def := s.model.Def; several && s.selected && len(def.DependsOn) == 0 && s.model.HidesReads() {
			doubts = append(doubts, fmt.Sprintf("%s: %s reads a table that is named by computed text, so it may start before that is built; list the models that it reads in depends_on",
				def.File.Path, def.Name))
		}
	}
	if doubts != nil && x.config.Run.StrictScheduling {
		return errors.New("[run] strict_scheduling refuses an order that is not certain:\n" + strings.Join(doubts, "\n"))
	}
	for _, doubt := range doubts {
		x.warn("%s", doubt)
	}
	x.result.SchedulingWarnings = doubts
	return nil
}
