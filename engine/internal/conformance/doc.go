// Package conformance is the one suite that every adapter passes.
//
// Its scripts run the real command on a real warehouse and compare rows. DuckDB
// always takes part. A server does where its variable is set, as .ci/services
// sets it; under ROCKY_TEST_SERVERS=required, one that is not set fails the suite.
package conformance
