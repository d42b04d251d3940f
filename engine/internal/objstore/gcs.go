package objstore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// gcsStore speaks the JSON API, since Google's client brings gRPC and xDS, whose start-up every
// command would pay for. It signs with Application Default Credentials. A version is a generation.
type gcsStore struct {
	bucket, prefix string
	endpoint       string
	tokens         func() (oauth2.TokenSource, error) // nil for an emulator
}

func newGCS(bucket, prefix string) *gcsStore {
	g := &gcsStore{bucket: bucket, prefix: prefix, endpoint: strings.TrimSuffix(os.Getenv("STORAGE_EMULATOR_HOST"), "/")}
	switch {
	case g.endpoint == "":
		g.endpoint, g.tokens = "https://storage.googleapis.com", sync.OnceValues(defaultGoogleTokens)
	case !strings.Contains(g.endpoint, "://"):
		g.endpoint = "http://" + g.endpoint
	}
	return g
}

func defaultGoogleTokens() (oauth2.TokenSource, error) {
	// The source keeps this context for each refresh, so it cannot be a transfer's.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 30 * time.Second})
	return google.DefaultTokenSource(ctx, "https://www.googleapis.com/auth/devstorage.read_write")
}

func (g *gcsStore) Address(name string) string { return "gs://" + g.bucket + "/" + g.prefix + name }

func (g *gcsStore) Close() {}

func (g *gcsStore) objects() string { return "/storage/v1/b/" + url.PathEscape(g.bucket) + "/o" }

func (g *gcsStore) Get(ctx context.Context, name string) (Object, error) {
	answer, err := g.call(ctx, http.MethodGet, g.objects()+"/"+url.PathEscape(g.prefix+name)+"?alt=media", nil)
	if answer.status == http.StatusNotFound {
		// A missing bucket gives the same status, but cannot be listed.
		_, err = g.call(ctx, http.MethodGet, g.objects()+"?"+url.Values{"maxResults": {"1"}, "prefix": {g.prefix + name}}.Encode(), nil)
		return Object{}, err
	} else if err != nil {
		return Object{}, err
	}
	if answer.generation == "" {
		return Object{}, errNoGeneration
	}
	return Object{answer.body, answer.generation}, nil
}

var errNoGeneration = errors.New("the answer has no generation, so it is not from Cloud Storage")

func (g *gcsStore) Put(ctx context.Context, name string, w Write) (string, error) {
	query := url.Values{"uploadType": {"media"}, "name": {g.prefix + name}}
	if !w.Blind {
		query.Set("ifGenerationMatch", cmp.Or(w.Over, "0"))
	}
	answer, err := g.call(ctx, http.MethodPost, "/upload"+g.objects()+"?"+query.Encode(), w.Data)
	if err != nil {
		return "", err
	}
	var written struct{ Generation string }
	if json.Unmarshal(answer.body, &written) != nil || written.Generation == "" {
		return "", errNoGeneration
	}
	return written.Generation, nil
}

type gcsAnswer struct {
	status     int
	generation string
	body       []byte
}

func (g *gcsStore) call(ctx context.Context, method, path string, body []byte) (answer gcsAnswer, err error) {
	request, err := http.NewRequestWithContext(ctx, method, g.endpoint+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/octet-stream")
	}
	if err := g.sign(request); err != nil {
		return answer, fmt.Errorf("there are no Google credentials: %w", ofNetwork(err))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, ofNetwork(err)
	}
	defer response.Body.Close()
	answer = gcsAnswer{status: response.StatusCode, generation: response.Header.Get("X-Goog-Generation")}
	if answer.body, err = readBody(response.Body); answer.status == http.StatusOK {
		return answer, err
	}
	var refusal struct{ Error struct{ Message string } }
	_ = json.Unmarshal(answer.body, &refusal) // the status will do
	return answer, ofStatus(answer.status, refusal.Error.Message)
}

func (g *gcsStore) sign(request *http.Request) error {
	if g.tokens == nil {
		return nil
	}
	source, err := g.tokens()
	if err != nil {
		return err
	}
	token, err := source.Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return ofStatus(refusal.Response.StatusCode, refusal.ErrorCode) // its body may quote the request
	} else if err != nil {
		return err
	}
	token.SetAuthHeader(request)
	return nil
}
