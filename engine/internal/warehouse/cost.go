package warehouse

import "time"

// Pricer is a Warehouse that knows what its time costs. Without one, max_usd is not judged.
type Pricer interface {
	USD(busy time.Duration) float64
}
