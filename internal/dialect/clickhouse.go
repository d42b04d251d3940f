package dialect

import (
	_ "embed" // for the generated catalog
	"slices"
	"strings"
	"sync"
)

//go:generate go run ./genengine clickhouse.tsv

//go:embed clickhouse.tsv
var clickHouseCatalog string

var clickHouse = sync.OnceValue(func() *Dialect {
	c := tabledCatalog(clickHouseCatalog, clickHouseSignatures, "anti semi asof qualify prewhere", "final format global sample settings top")
	c.derive = c.combined
	return &Dialect{Name: "clickhouse", Quote: '"', OneCatalog: true, Features: clickHouseFeatures, catalog: c}
})

// clickHouseSignatures are those that probing cannot find: of lambdas, of windows, and of arguments that meet in one type.
const clickHouseSignatures = `
scalar ifnull(t, t) t
scalar assumenotnull,tonullable,materialize,identity(*) arg1
scalar isnull,isnotnull(*) UInt8
scalar totypename(*) String
scalar grouping(*...) UInt64
scalar ||(string|fixedstring, *) String
scalar array,list_value(t, t...) Array(t)
scalar arraymap(function(t,u), array(t)) Array(u)
scalar arraymap(function(t,v,u), array(t), array(v)) Array(u)
scalar arrayfilter(function(t,u), array(t)) arg2
scalar arraysort,arrayreversesort(array) arg1
scalar arraysort,arrayreversesort(function(t,u), array(t)) arg2
scalar arrayfirst,arraylast(function(t,u), array(t)) t
scalar arrayexists,arrayall(*...) UInt8
scalar arraycount,arrayfirstindex,arraylastindex(*...) UInt32
scalar greatest,least(t, t...) t
scalar splitbychar(*, *...) Array(String)
scalar arrayconcat(t, t...) t
scalar arrayflatten,arrayintersect,arrayunion,arraysymmetricdifference,arraypushback,arraypushfront,mapconcat,mapupdate(*...) ?
generator arrayjoin(array(t)) t
generator numbers,numbers_mt(*...) ?
window row_number,rank,dense_rank,denserank,ntile(*...) UInt64
window percent_rank,percentrank,cume_dist() Float64
window lag,lead,laginframe,leadinframe(*) arg1
window lag,lead,laginframe,leadinframe,nth_value(*, *) arg1
window lag,lead(t, *, t) t
`

// combinators are the suffixes that make one aggregate of another.
var combinators = strings.Fields("simplestate ordefault distinct resample foreach argmax argmin ornull tuple merge state array map if")

// combined returns the aggregate that a suffix makes of another, such as sumIf, or nil.
func (c *catalog) combined(name string) *Function {
	const longest = 100 // which bounds the recursion
	for _, suffix := range combinators {
		stem, found := strings.CutSuffix(name, suffix)
		if !found || len(name) > longest {
			continue
		}
		base := c.Function(stem)
		if base == nil || base.Kind != Aggregate {
			continue
		}
		function := &Function{Name: name, Kind: Aggregate}
		for _, signature := range base.Signatures {
			switch suffix {
			case "if":
				signature.Params = append(slices.Clip(signature.Params), "*")
				fallthrough
			case "distinct", "ornull", "ordefault":
				function.Signatures = append(function.Signatures, signature)
			}
		}
		return function
	}
	return nil
}
