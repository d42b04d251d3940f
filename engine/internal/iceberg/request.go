package iceberg

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"rockygo/engine/internal/warehouse"
)

const maxPage = 64 << 20

// describe names a request, without credentials.
func (c *catalog) describe(path string) string {
	address, err := url.Parse(c.root + path)
	if err != nil {
		return "GET " + path
	}
	address.User = nil
	return "GET " + address.String()
}

// get decodes an answer, and asks again after a failure that may pass.
func (c *catalog) get(ctx context.Context, path string, query url.Values, into any) error {
	var body []byte
	err := c.retrier.Do(ctx, func() (err error) {
		body, err = c.fetch(ctx, path, query)
		return err
	})
	if err == nil && json.Unmarshal(body, into) != nil {
		err = errors.New("the answer is cut off, or is not the JSON of an Iceberg REST catalog")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.describe(path), err)
	}
	return nil
}

func (c *catalog) fetch(ctx context.Context, path string, query url.Values) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.root+path, nil)
	if err != nil {
		return nil, errors.New("that is not a valid URL")
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Accept", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, ofNetwork(errors.Unwrap(err)) // without the URL
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPage+1))
	switch refusal := refusalIn(response.StatusCode, body); {
	case refusal != nil:
		return nil, refusal
	case err != nil:
		return nil, transient(fmt.Errorf("the answer is cut off: %w", err))
	case len(body) > maxPage:
		return nil, fmt.Errorf("the page is over the limit of %d MB", maxPage>>20)
	}
	return body, nil
}

func transient(err error) error { return warehouse.Marked(err, warehouse.ErrTransient) }

// ofNetwork marks a failure that may pass, which an unknown host or a bad certificate does not.
func ofNetwork(err error) error {
	lookup, _ := errors.AsType[*net.DNSError](err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || lookup != nil && lookup.IsNotFound {
		return err
	}
	return transient(err)
}

// refusalIn words an answer that is an error, whatever its status.
func refusalIn(status int, body []byte) error {
	var answer struct{ Error *struct{ Message string } }
	if _ = json.Unmarshal(body, &answer); status == http.StatusOK && answer.Error == nil {
		return nil
	}
	err := fmt.Errorf("the server answers %d %s", status, http.StatusText(status))
	if answer.Error != nil && answer.Error.Message != "" {
		err = fmt.Errorf("%w: %.300q", err, answer.Error.Message)
	}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w; check the adapter's token", err)
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return transient(err)
	}
	return err
}
