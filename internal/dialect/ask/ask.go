// Package ask puts questions to a running Trino, Spark or ClickHouse, for the
// table generator and for the tests that those engines judge.
//
// It serves the loopback servers of .ci/services alone, and is no part of the product.
package ask

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
)

// Column is one column of a query, with its type as the engine spells it.
type Column struct{ Name, Type string }

// Engine is a running server.
type Engine interface {
	// Describe analyses a query without running it.
	Describe(ctx context.Context, query string) ([]Column, error)
	// Rows runs a query whose columns are all text.
	Rows(ctx context.Context, query string) ([][]string, error)
}

// Refusal is the engine's own error, as against one of reaching it.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Variable names the environment variable that holds the address of a dialect's server.
func Variable(dialect string) string { return "ROCKY_TEST_" + strings.ToUpper(dialect) }

// For returns the server of a dialect, or nil if its Variable is not set.
func For(dialect string) Engine {
	address := os.Getenv(Variable(dialect))
	base := "http://" + strings.TrimPrefix(address, "http://")
	switch {
	case address == "":
		return nil
	case dialect == "trino":
		return trino(base)
	case dialect == "spark":
		return newSpark(base)
	}
	return clickHouse(base)
}

// send makes one request and reads the whole answer, so that its trailers are there too.
func send(ctx context.Context, client *http.Client, method, url, body string, header http.Header) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return response, content, err
}
