package project

import (
	"reflect"
	"testing"
)

func TestEveryKeyIsDocumentedAndEveryDocHasAKey(t *testing.T) {
	asked := map[[2]string]bool{}
	describeFiles(func(owner, key string) string {
		if !asked[[2]string{owner, key}] && keyDoc(owner, key) == "" {
			t.Errorf("keys.toml lacks %s %s", owner, key)
		}
		asked[[2]string{owner, key}] = true
		return ""
	})
	for _, owner := range keyDocs().Children {
		for _, key := range owner.Children {
			if !asked[[2]string{owner.Key, key.Key}] {
				t.Errorf("keys.toml has %s %s, which is no key", owner.Key, key.Key)
			}
		}
	}
}

func TestFormsFollowTheTags(t *testing.T) {
	strategy := keyOf(Forms()[SidecarSettings], "strategy").Form
	got := *keyOf(strategy, "timestamp_column")
	want := Key{
		Name: "timestamp_column", Alias: "watermark", Form: &Form{Type: "string", Names: NamesColumn}, Doc: got.Doc,
		RequiredIn: []string{Microbatch}, Variants: []string{Incremental, Microbatch},
	}
	if !reflect.DeepEqual(got, want) || got.Doc == "" {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if size := keyOf(strategy, "batch_size"); size.Default != 1 || size.Form.Min != 1 {
		t.Errorf("batch_size is %+v", size)
	}
	if kind := keyOf(strategy, "type"); !strategy.Tagged || !strategy.Open || !kind.Required || len(kind.Form.Enum) != len(strategyTypes) {
		t.Errorf("type is %+v", kind)
	}
}
