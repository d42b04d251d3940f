package history

import "math"

// Stats sets a model's latest build against those before it.
type Stats struct {
	Samples          int
	Rows, DurationMS Spread
	// Health is 1 while the latest build is within two standard deviations of
	// the mean on both measures, and falls evenly to 0 at six.
	Health float64
}

// Spread describes one measure over a set of builds.
type Spread struct {
	Mean, StdDev float64
	LatestZ      *float64 // nil if the measure never varied
}

// Summarize describes executions, which come newest first.
func Summarize(executions []Execution) Stats {
	var rows, durations []float64
	for _, e := range executions {
		durations = append(durations, float64(e.DurationMS))
		if e.Rows != nil {
			rows = append(rows, float64(*e.Rows))
		}
	}
	stats := Stats{Samples: len(executions), Rows: spreadOf(rows), DurationMS: spreadOf(durations), Health: 1}
	for _, z := range []*float64{stats.Rows.LatestZ, stats.DurationMS.LatestZ} {
		if z != nil {
			stats.Health = max(0, min(stats.Health, (6-math.Abs(*z))/4))
		}
	}
	return stats
}

func spreadOf(values []float64) Spread {
	if len(values) == 0 {
		return Spread{}
	}
	var sum, squares float64
	for _, v := range values {
		sum += v
	}
	mean := sum / float64(len(values))
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	spread := Spread{Mean: mean, StdDev: math.Sqrt(squares / float64(len(values)))}
	if spread.StdDev > 0 {
		spread.LatestZ = new((values[0] - mean) / spread.StdDev)
	}
	return spread
}
