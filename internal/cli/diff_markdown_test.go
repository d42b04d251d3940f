package cli

import (
	"strings"
	"testing"

	"rockygo/internal/change"
)

func TestAHugeDiffFitsInAComment(t *testing.T) {
	d := &diff{report: &change.Report{}}
	for range 5000 {
		d.models = append(d.models, modelDiff{Name: strings.Repeat("é\n", 500), Status: change.Added})
	}
	const githubLimit = 65_536
	if text := d.markdown(); len(text) > githubLimit || !strings.Contains(text, "more lines do not fit") || strings.Contains(text, "é\n") {
		t.Errorf("got %d bytes, which end in %q", len(text), text[len(text)-200:])
	}
}
