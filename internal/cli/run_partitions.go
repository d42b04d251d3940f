package cli

import (
	"fmt"
	"time"

	"rockygo/engine"
)

type partitionJSON struct {
	Key         string    `json:"key"`
	Start       time.Time `json:"start"`
	End         time.Time `json:"end"`
	BatchedWith []string  `json:"batched_with"`
}

type partitionSummary struct {
	Model     string `json:"model"`
	Planned   int    `json:"partitions_planned"`
	Succeeded int    `json:"partitions_succeeded"`
	Failed    int    `json:"partitions_failed"`
	Skipped   int    `json:"partitions_skipped"`
}

// addPartitions gives each write of a model a materialization of its own.
func (out *runOutput) addPartitions(m engine.ModelResult) {
	out.PartitionSummaries = append(out.PartitionSummaries, summaryOf(m))
	for _, p := range m.Partitions {
		if p.Outcome == engine.Built {
			m.StartedAt, m.Duration, m.Rows, m.Tries = p.StartedAt, p.Duration, p.Rows, p.Tries
			entry := materializationOf(m)
			entry.Partition = &partitionJSON{p.Keys[0], p.Start, p.End, p.Keys[1:]}
			out.Materializations = append(out.Materializations, entry)
		}
	}
}

func summaryOf(m engine.ModelResult) partitionSummary {
	s := partitionSummary{Model: m.Name}
	for _, p := range m.Partitions {
		switch s.Planned += len(p.Keys); p.Outcome {
		case engine.Built:
			s.Succeeded += len(p.Keys)
		case engine.Failed:
			s.Failed += len(p.Keys)
		default:
			s.Skipped += len(p.Keys)
		}
	}
	return s
}

func partitionsInWords(m engine.ModelResult) string {
	switch s := summaryOf(m); {
	case s.Planned == 0:
		return "no partition is missing"
	case s.Succeeded < s.Planned:
		return fmt.Sprintf("%d of %s built", s.Succeeded, counted(s.Planned, "partition"))
	case s.Planned == 1:
		return m.Partitions[0].Keys[0]
	default:
		last := m.Partitions[len(m.Partitions)-1].Keys
		return fmt.Sprintf("%s, %s to %s", counted(s.Planned, "partition"), m.Partitions[0].Keys[0], last[len(last)-1])
	}
}
