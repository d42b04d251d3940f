package project

import (
	"strings"
	"testing"

	"rockygo/internal/text"
)

func suggestAt(kind FileKind, marked string) (string, []Suggestion) {
	before, after, _ := strings.Cut(marked, "‸")
	src := before + after
	return src, Suggest(kind, src, text.SpanOf(0, len(src)), uint32(len(before)), func(kind, beside string) []Name {
		return []Name{{Name: kind + beside + "1"}, {Name: kind + " 2"}}
	})
}

func TestSuggestions(t *testing.T) {
	for _, c := range []struct {
		kind       FileKind
		text, want string
	}{
		{SidecarSettings, "[target]\nschema = 's'\n‸", "catalog,table"},
		{SidecarSettings, "target.t‸\n[target]\ncatalog = \"", "schema,table"},
		{SidecarSettings, "target = { schema = 's', ‸ }", "catalog,table"},
		{SidecarSettings, "[strategy]\n‸\ntype = \"merge\"", "unique_key,update_columns"},
		{SidecarSettings, "[strategy]\r\ntype = 'microbatch'\r\nwatermark = 'w'\r\n‸\r\n", "granularity"},
		{SidecarSettings, "[strategy]\nunique_key = [\"column1\", ‸\ntype = 'merge'", "column 2"},
		{SidecarSettings, "depends_on = [\n  'model1', # first\n  \"‸\"\n]", "model 2"},
		{SidecarSettings, "depends_on = [\"a\",\n[freshness]\nseverity = ‸", "warning,error"},
		{SidecarSettings, "[[tests]]\ntype = 'unique'\n[[tests]]\ntype = 'aggregate'\nop = \"‸", "sum,count,avg,min,max"},
		{SidecarSettings, "[[test]]\n[test.‸", "expect"},
		{SidecarSettings, "[[test]]\n[[test.given]]\nref = ‸", "model1,model 2"},
		{SidecarSettings, "[[s‸]]", "use_test,sources,surrogate_key,tests,test"},
		{SidecarSettings, "[columns.‸]", "column1,column 2"},
		{SidecarSettings, "[classification]\ncolumn1 = 'pii'\n‸", "column 2"},
		{SidecarSettings, "skip.eligible = t‸", "true,false"},
		{SidecarSettings, "group = \"‸\"", "group1,group 2"},
		{SidecarSettings, "# na‸", ""},
		{SidecarSettings, "name = 'n' ‸", ""},
		{SidecarSettings, "intent = \"\"\"\n‸\n\"\"\"", ""},
		{SidecarSettings, "intent = '''\n[skip]\n'''\n[target]\n‸", "catalog,schema,table"},
		{SidecarSettings, "[unheard.of]\n‸", ""},
		{DefaultsSettings, "‸", "target,strategy,freshness,intent"},
		{GroupSettings, "[‸", "strategy,tags,governance,owner"},
		{TestSettings, "[positive]\ntype = 'in_range'\nseverity = 'error'\n‸", "name,table,column,filter,min,max"},
		{ContractSettings, "[[columns]]\nname = 'a'\n[[columns]]\ntype = ‸\nname = 'b'", "typeb1,type 2"},
		{ConfigSettings, "[adapters.pg]\ntype = 'clickhouse'\n[adapters.pg.extra]\n‸", "port,secure,ca_cert"},
		{ConfigSettings, "[adapter.retry]\njitter = ‸", "true,false"},
		{ConfigSettings, "[pipeline.p]\ntype = 'transformation'\n[pipeline.p.target]\n‸", "adapter,governance"},
		{ConfigSettings, "[pipeline]\ntarget.adapter = ‸", "adapter1,adapter 2"},
		{ConfigSettings, "[pipeline.p]\ntype = 'load'\n[pipeline.‸", "source,target,checks,execution,schedule,options,contract,p"},
		{ConfigSettings, "[[hook.webhooks.on_model_error]]\non_failure = ‸", "warn,abort,ignore"},
		{ConfigSettings, "[mask.prod]\npii = ‸", "hash,redact,partial,none"},
	} {
		var labels []string
		_, found := suggestAt(c.kind, c.text)
		for _, s := range found {
			labels = append(labels, s.Label)
		}
		equal(t, c.text, strings.Join(labels, ","), c.want)
	}
}

func TestAcceptingTheLastSuggestion(t *testing.T) {
	for marked, want := range map[string]string{
		"target.ta‸":               `target.table = "‸"`,
		"target.t‸ble = 't'":       "target.table‸ = 't'",
		"target = { ‸}":            `target = { table = "‸"}`,
		"[columns.c‸]":             `[columns."column 2"‸]`,
		"group = ‸ # why":          `group = "group 2"‸ # why`,
		"group = gr‸":              `group = "group 2"‸`,
		`group = "g‸xx"`:           `group = "group 2‸"`,
		"group = 'g‸":              "group = 'group 2'‸",
		"depends_on = ‸":           `depends_on = ["model 2"‸]`,
		"depends_on = [\"m‸]\r\n#": "depends_on = [\"model 2\"‸]\r\n#",
	} {
		src, found := suggestAt(SidecarSettings, marked)
		last := found[len(found)-1]
		equal(t, marked, src[:last.Span.Start]+last.Before+"‸"+last.After+src[last.Span.End:], want)
	}
}

func FuzzSuggestAnywhere(f *testing.F) {
	f.Add("[pipeline.\"p\\\"\"]\r\ntype = 'load' # é\nx = [{ a = [1, \"\\\n]}, '''\x00''']\n[[pipeline.p.checks.assertions]]\n=.=\n" + strings.Repeat("a=[{", 30))
	f.Fuzz(func(t *testing.T, whole string) {
		for end := range min(len(whole), 160) + 1 {
			for offset := range end + 1 {
				for _, s := range Suggest(ConfigSettings, whole[:end], text.SpanOf(0, end), uint32(offset), func(string, string) []Name { return nil }) {
					if int(s.Span.Start) > offset || int(s.Span.End) < offset || int(s.Span.End) > end {
						t.Fatalf("at %d of %q, %s replaces %v", offset, whole[:end], s.Label, s.Span)
					}
				}
			}
		}
	})
}
