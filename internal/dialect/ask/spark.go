package ask

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// spark speaks Spark Connect itself, since its Go client cannot analyse a query without
// first running a command. The numbers are those of the fields in base.proto and types.proto.
type spark struct {
	base   string
	client *http.Client
}

func newSpark(base string) spark {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return spark{base, &http.Client{Transport: &http.Transport{Protocols: &protocols}}}
}

// message is an encoded protocol buffer.
type message []byte

// nest wraps content in fields of these numbers, the outermost first.
func nest(content []byte, numbers ...uint64) message {
	if len(numbers) == 0 {
		return content
	}
	inner := nest(content, numbers[1:]...)
	return append(binary.AppendUvarint(binary.AppendUvarint(nil, numbers[0]<<3|2), uint64(len(inner))), inner...)
}

// all returns each field of a number. An integer is left in its encoding.
func (m message) all(number uint64) (fields []message) {
	for len(m) > 0 {
		tag, size := binary.Uvarint(m)
		m = m[size:]
		length, size := binary.Uvarint(m)
		value := m[:size]
		if m = m[size:]; tag&7 == 2 {
			value, m = m[:length], m[length:]
		}
		if tag>>3 == number {
			fields = append(fields, value)
		}
	}
	return fields
}

// at follows a path of fields, and is nil if one is absent.
func (m message) at(numbers ...uint64) message {
	for _, number := range numbers {
		fields := m.all(number)
		if fields == nil {
			return nil
		}
		m = fields[0]
	}
	return m
}

func (m message) integer(number uint64) uint64 {
	n, _ := binary.Uvarint(m.at(number))
	return n
}

func (s spark) call(ctx context.Context, method string, request message) (answers []message, _ error) {
	request = bytes.Join([][]byte{nest([]byte("6f1c2a52-7d0e-4b6a-9a53-0c1d2e3f4a5b"), 1), nest([]byte("rocky"), 2, 1), request}, nil)
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
	response, content, err := send(ctx, s.client, http.MethodPost, s.base+"/spark.connect.SparkConnectService/"+method, //nolint:bodyclose // send closes it
		string(frame), http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}})
	if err != nil {
		return nil, err
	}
	if cmp.Or(response.Trailer.Get("Grpc-Status"), response.Header.Get("Grpc-Status")) != "0" {
		reason, _ := url.PathUnescape(cmp.Or(response.Trailer.Get("Grpc-Message"), response.Header.Get("Grpc-Message")))
		return nil, Refusal(reason)
	}
	for len(content) > 0 {
		end := 5 + binary.BigEndian.Uint32(content[1:])
		answers, content = append(answers, content[5:end]), content[end:]
	}
	return answers, nil
}

func (s spark) Describe(ctx context.Context, query string) ([]Column, error) {
	answers, err := s.call(ctx, "AnalyzePlan", nest([]byte(query), 4, 1, 1, 10, 1))
	if err != nil {
		return nil, err
	}
	return sparkFields(answers[0].at(2, 1, 21)), nil
}

func (s spark) Rows(ctx context.Context, query string) (rows [][]string, _ error) {
	answers, err := s.call(ctx, "ExecutePlan", nest([]byte(query), 3, 1, 10, 1))
	for _, answer := range answers {
		batch := answer.at(2, 2)
		if batch == nil {
			continue
		}
		reader, err := ipc.NewReader(bytes.NewReader(batch))
		if err != nil {
			return nil, err
		}
		for reader.Next() {
			for i := range int(reader.RecordBatch().NumRows()) {
				var row []string
				for _, column := range reader.RecordBatch().Columns() {
					row = append(row, strings.Clone(column.ValueStr(i)))
				}
				rows = append(rows, row)
			}
		}
		reader.Release()
	}
	return rows, err
}

func sparkFields(record message) (columns []Column) {
	for _, field := range record.all(1) {
		columns = append(columns, Column{string(field.at(1)), sparkType(field.at(2))})
	}
	return columns
}

var sparkTypes = map[uint64]string{
	1: "void", 2: "binary", 3: "boolean", 4: "tinyint", 5: "smallint", 6: "int", 7: "bigint", 8: "float", 9: "double",
	11: "string", 14: "date", 15: "timestamp", 16: "timestamp_ntz", 17: "interval", 25: "variant",
}

// sparkType spells a DataType as DESCRIBE does, or else as "?".
func sparkType(t message) string {
	tag, _ := binary.Uvarint(t)
	switch kind, body := tag>>3, t.at(tag>>3); kind {
	case 10:
		return fmt.Sprintf("decimal(%d,%d)", body.integer(2), body.integer(1))
	case 18:
		return sparkInterval(body, "year", "month")
	case 19:
		return sparkInterval(body, "day", "hour", "minute", "second")
	case 20:
		return "array<" + sparkType(body.at(1)) + ">"
	case 21:
		var fields []string
		for _, field := range sparkFields(body) {
			fields = append(fields, field.Name+":"+field.Type)
		}
		return "struct<" + strings.Join(fields, ",") + ">"
	case 22:
		return "map<" + sparkType(body.at(1)) + "," + sparkType(body.at(2)) + ">"
	default:
		return cmp.Or(sparkTypes[kind], "?")
	}
}

func sparkInterval(t message, units ...string) string {
	first, last := units[t.integer(1)], units[t.integer(2)]
	if first == last {
		return "interval " + first
	}
	return "interval " + first + " to " + last
}
