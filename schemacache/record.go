package schemacache

import (
	"encoding/binary"
	"time"
)

// A cache record is binary because every compile reads all of them:
//
//	record = number(microseconds since 1970) text(catalog) text(schema) text(name)
//	         number(column count) column...
//	column = text(name) text(type) number(flags)
//	text   = number(length) bytes
//	number = an unsigned varint
//
// Readers pass over unknown flags and over bytes after the last column, so a
// later release can add to a record without a new store format.
const nullableFlag = 1

func encodeRecord(t Table) []byte {
	record := binary.AppendUvarint(nil, uint64(t.CachedAt.UnixMicro()))
	record = appendTexts(record, t.Catalog, t.Schema, t.Name)
	record = binary.AppendUvarint(record, uint64(len(t.Columns)))
	for _, column := range t.Columns {
		flags := uint64(0)
		if column.Nullable {
			flags |= nullableFlag
		}
		record = binary.AppendUvarint(appendTexts(record, column.Name, column.Type), flags)
	}
	return record
}

func appendTexts(record []byte, texts ...string) []byte {
	for _, s := range texts {
		record = append(binary.AppendUvarint(record, uint64(len(s))), s...)
	}
	return record
}

func decodeRecord(record []byte) (_ Table, ok bool) {
	r := recordReader{bytes: record, shared: string(record)}
	t := Table{CachedAt: time.UnixMicro(int64(r.number())).UTC()}
	t.Catalog, t.Schema, t.Name = r.text(), r.text(), r.text()
	t.Columns = make([]Column, r.length())
	for i := range t.Columns {
		t.Columns[i] = Column{Name: r.text(), Type: r.text(), Nullable: r.number()&nullableFlag != 0}
	}
	return t, !r.short
}

// recordReader gives zero values once the record has run out.
type recordReader struct {
	bytes  []byte
	shared string // the same bytes; all of a table's texts are slices of it
	offset int
	short  bool
}

func (r *recordReader) number() uint64 {
	n, size := binary.Uvarint(r.bytes[r.offset:])
	if size <= 0 {
		r.short = true
		return 0
	}
	r.offset += size
	return n
}

// length reads a count of things that take at least a byte each.
func (r *recordReader) length() int {
	n := r.number()
	if n > uint64(len(r.bytes)-r.offset) {
		r.short = true
		return 0
	}
	return int(n)
}

func (r *recordReader) text() string {
	n := r.length()
	r.offset += n
	return r.shared[r.offset-n : r.offset]
}
