package spark

import (
	"cmp"
	"encoding/base64"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"rockygo/engine/internal/warehouse"
)

// refusal is Spark's own report that a statement failed: https://spark.apache.org/docs/latest/sql-error-conditions.html
type refusal struct {
	class, state string // "" if it gives none
	line         int    // 0 if it gives none
	message      string
	id           string // by which the server can be asked for its causes
}

func (r *refusal) Error() string { return r.message }

var (
	errorClass = pattern(`^\[([A-Z][A-Z0-9_.]+)\]`)
	sqlState   = pattern(`SQLSTATE: (\w{5})`)
	// The place is in the statement, which is not what the user wrote. After it comes the statement, or its plan.
	errorPlace = pattern(`(?s)(?:; line (\d+) pos \d+|\s*\(line (\d+), pos \d+\)|\s*== SQL \(line (\d+), position \d+\)|\s*== SQL|;\n).*`)
)

func refusalOf(words string) *refusal {
	r := &refusal{message: words}
	if found := errorClass().FindStringSubmatch(words); found != nil {
		r.class = found[1]
	}
	if found := sqlState().FindStringSubmatch(words); found != nil {
		r.state = found[1]
	}
	if found := errorPlace().FindStringSubmatch(words); found != nil {
		r.line, _ = strconv.Atoi(found[1] + found[2] + found[3])
		r.message = strings.TrimSuffix(words, found[0])
	}
	r.message = strings.Join(strings.Fields(strings.ReplaceAll(r.message, "SQLSTATE: "+r.state, "")), " ")
	return r
}

// errorID reads a google.rpc.Status, whose details hold an ErrorInfo.
func errorID(encoded string) string {
	const details, packed, metadata, key, value = 3, 2, 3, 1, 2
	status, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	for _, entry := range message(status).one(details).one(packed).all(metadata) {
		if string(entry.one(key)) == "errorId" {
			return string(entry.one(value))
		}
	}
	return ""
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*refusal](err)
	return ok
}

func hasClass(err error, classes *regexp.Regexp) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && classes.MatchString(r.class)
}

var (
	isAbsent      = pattern(`^((TABLE_OR_VIEW|SCHEMA|CATALOG)_NOT_FOUND|REQUIRES_SINGLE_PART_NAMESPACE)$`)
	sessionIsGone = pattern(`^INVALID_HANDLE\.SESSION_`)
	// Another writer committed first, and so this one has not.
	deltaConflict   = pattern(`^DELTA_(CONCURRENT_|METADATA_CHANGED|PROTOCOL_CHANGED)`)
	icebergConflict = pattern(`^(Found (new )?conflicting |Missing required files to delete)`)
)

// icebergUnsure is in the message of Iceberg's CommitStateUnknownException.
const icebergUnsure = "Cannot determine whether the commit was successful"

func explain(err error) error {
	r, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
		return err
	case strings.Contains(r.message, icebergUnsure):
		return warehouse.UnknownOutcome(err)
	case isAbsent().MatchString(r.class):
		err = warehouse.NotFound(err)
	case sessionIsGone().MatchString(r.class), deltaConflict().MatchString(r.class), icebergConflict().MatchString(r.message):
		return warehouse.Marked(err, warehouse.ErrTransient)
	case !strings.HasPrefix(r.state, "42"): // which is a fault in the query's syntax, names or types
		err = &warehouse.DataError{Kind: cmp.Or(r.class, "error"), Cause: err}
	}
	if r.line > 0 {
		return &warehouse.LineError{Line: r.line, Message: r.message, Cause: err}
	}
	return err
}
