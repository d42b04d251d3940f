package dialect

const (
	terabyte = 1e12
	tebibyte = 1 << 40
)

// nominalScanRate is for a warehouse that bills by time, or not at all. It
// makes two queries comparable, and predicts no invoice.
const nominalScanRate = 5 / terabyte

var scanRates = map[string]float64{
	"":         0, // no adapter means DuckDB
	"duckdb":   0,
	"bigquery": 6.25 / tebibyte, // the list price on demand
}

// ScanRate is the built-in price, in dollars, of scanning one byte on a type of adapter.
func ScanRate(adapterType string) float64 {
	if rate, listed := scanRates[adapterType]; listed {
		return rate
	}
	return nominalScanRate
}
