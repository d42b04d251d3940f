package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"
)

// standIns gives a type of each kind that has parameters.
var standIns = map[string]string{
	"DECIMAL": "DECIMAL(9,2)", "ENUM": "ENUM('1')", "LIST": "INTEGER[]", "ARRAY": "INTEGER[1]",
	"MAP": "MAP(INTEGER, INTEGER)", "STRUCT": "STRUCT(a INTEGER)", "TUPLE": "TUPLE(INTEGER)", "UNION": "UNION(a INTEGER)",
}

// sampleTexts are tried in turn for a value of each type.
var sampleTexts = []string{
	"1", "2020-01-01 01:00:00", "01:00:00", "[1]", "{1=1}", "{a: 1}", "(1)", "POINT(1 1)", "00000000-0000-0000-0000-000000000001",
}

// conversions asks, for each pair of kinds, what the catalog does not list:
//
//	implicit A B   a function that takes B also takes A
//	common A B C   the flat types A and B meet in C, as in COALESCE
//	wins A B       a set operation on types that do not meet gives A
//	futile A B     no value of A but NULL can be cast to B
func conversions(db *sql.DB) (rows []string, err error) {
	kinds, err := column(db, `SELECT DISTINCT if(type_name = 'JSON', 'JSON', logical_type) FROM duckdb_types()
		WHERE logical_type NOT IN ('NULL', 'TYPE') ORDER BY 1`)
	for _, from := range kinds {
		sample := sampleOf(db, cmp.Or(standIns[from], from))
		related := map[string][]string{}
		for _, to := range kinds {
			if from == to {
				continue
			}
			relations, common := relate(db, from, to, sample)
			for _, relation := range relations {
				related[relation] = append(related[relation], to)
			}
			if common != "" {
				rows = append(rows, row("common", from, to, common))
			}
		}
		for relation, others := range related {
			rows = append(rows, row(relation, from, row(others...)))
		}
	}
	return rows, err
}

func relate(db *sql.DB, from, to, sample string) (relations []string, common string) {
	a, b := cmp.Or(standIns[from], from), cmp.Or(standIns[to], to)
	pair := fmt.Sprintf("(SELECT NULL::%s AS a, NULL::%s AS b)", a, b)
	if answer(db, "SELECT can_cast_implicitly(a, b) FROM "+pair) == "true" {
		relations = append(relations, "implicit")
	}
	if sample != "" && strings.Contains(refusal(db, fmt.Sprintf("SELECT %s::%s", sample, b)), "Unimplemented type for cast") {
		relations = append(relations, "futile")
	}
	common = answer(db, "SELECT typeof(coalesce(a, b)) FROM "+pair)
	if common == "" && answer(db, fmt.Sprintf("SELECT column_type FROM (DESCRIBE SELECT NULL::%s UNION SELECT NULL::%s)", a, b)) == a {
		relations = append(relations, "wins")
	}
	if standIns[from] != "" || standIns[to] != "" {
		common = "" // it depends on the parameters
	}
	return relations, common
}

func sampleOf(db *sql.DB, spelling string) string {
	for _, text := range sampleTexts {
		if sample := fmt.Sprintf("'%s'::%s", text, spelling); refusal(db, "SELECT "+sample) == "" {
			return sample
		}
	}
	return ""
}

// answer returns a query's one value, or "" if the engine refuses it.
func answer(db *sql.DB, query string) string {
	if values, err := column(db, query); err == nil && len(values) == 1 {
		return values[0]
	}
	return ""
}
