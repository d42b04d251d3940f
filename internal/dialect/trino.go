package dialect

import (
	_ "embed" // for the generated catalog
	"sync"
)

//go:generate go run ./genengine trino.tsv

//go:embed trino.tsv
var trinoCatalog string

var trino = sync.OnceValue(func() *Dialect {
	return &Dialect{Name: "trino", Quote: '"', Features: trinoFeatures, catalog: tabledCatalog(trinoCatalog, trinoSignatures, "", trinoReserved)}
})

const trinoReserved = `alter between by constraint create cube current_catalog current_date current_path current_role current_schema
	current_time current_timestamp current_user deallocate delete describe drop escape execute exists extract grouping insert json_array
	json_exists json_object json_query json_table json_value listagg localtime localtimestamp normalize prepare recursive rollup skip
	trim uescape unnest values`

// trinoSignatures are the operators, and the functions that the grammar defines.
const trinoSignatures = `
scalar +,-,*,/,%(tinyint, tinyint) tinyint
scalar +,-,*,/,%(smallint, smallint) smallint
scalar +,-,*,/,%(integer, integer) integer
scalar +,-,*,/,%(bigint, bigint) bigint
scalar +,-,*,/,%(decimal, decimal) ?
scalar +,-,*,/,%(real, real) real
scalar +,-,*,/,%(double, double) double
scalar +,-(*) arg1
scalar +,-(date, days|months) date
scalar +,-(timestamp|timestamptz|time|timetz, months) arg1
scalar +,-(timestamp|timestamptz|time|timetz, days) ?
scalar +(days|months, date) date
scalar +,-(days, days) arg1
scalar +,-(months, months) arg1
scalar -(date, date) interval day to second
scalar -(timestamp, timestamp) interval day to second
scalar -(timestamptz, timestamptz) interval day to second
scalar -(time, time) interval day to second
scalar *,/(days|months, double) arg1
scalar *(double, days|months) arg2
scalar ||(varchar, varchar) varchar
scalar ||(varbinary, varbinary) varbinary
scalar ||(array(e), array(e)) array(e)
scalar ||(array(e), e) array(e)
scalar ||(e, array(e)) array(e)
scalar try(*) arg1
scalar format(*, *...) varchar
scalar position,date_part(*, *) bigint
scalar list_value(t...) array(t)
scalar normalize(*, *...) varchar
scalar json_exists(*...) boolean
scalar json_query,json_value,json_object,json_array(*...) varchar
scalar timezone(*, timestamp(p)) timestamp(p) with time zone
scalar timezone(*, timestamptz|timetz) arg2
scalar timezone(*, time(p)) time(p) with time zone
aggregate listagg(*...) varchar
generator unnest(*...) ?
`
