package warehouse

import (
	"context"
	"time"
)

// Pricer is a Warehouse that knows what its time costs. Without one, max_usd is
// not judged, and past runs have no price.
type Pricer interface {
	USD(busy time.Duration) float64
}

// Explainer is a Conn that can say what a query would take, without running it.
type Explainer interface {
	// Explain fails with ErrNotFound if the query reads a table that does not exist.
	Explain(ctx context.Context, query string) (Explanation, error)
}

// Explanation is a warehouse's forecast for a query. A figure that it does not give is nil.
type Explanation struct {
	Plan  string // as the warehouse prints it
	Rows  *int64 // of the result
	Bytes *int64 // scanned
}
