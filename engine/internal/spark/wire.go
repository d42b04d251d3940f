package spark

import "encoding/binary"

// message is an encoded protocol buffer: https://protobuf.dev/programming-guides/encoding/
type message []byte

const (
	wireVarint = 0
	wire64     = 1
	wireBytes  = 2
	wire32     = 5
)

func (m message) number(field, value uint64) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, field<<3|wireVarint), value)
}

func (m message) nested(field uint64, value message) message {
	return append(binary.AppendUvarint(binary.AppendUvarint(m, field<<3|wireBytes), uint64(len(value))), value...)
}

func (m message) text(field uint64, value string) message { return m.nested(field, message(value)) }

// all returns the values of a field that holds text, bytes or messages. It stops at a field that is cut short.
func (m message) all(field uint64) (values []message) {
	for len(m) > 0 {
		tag, width := binary.Uvarint(m)
		if width <= 0 {
			break
		}
		m = m[width:]
		var size uint64
		switch tag & 7 {
		case wireVarint:
			_, width = binary.Uvarint(m)
		case wireBytes:
			size, width = binary.Uvarint(m)
		case wire64:
			width = 8
		case wire32:
			width = 4
		default:
			width = 0
		}
		if width <= 0 || width > len(m) || size > uint64(len(m)-width) {
			break
		}
		if m = m[width:]; tag == field<<3|wireBytes {
			values = append(values, m[:size])
		}
		m = m[size:]
	}
	return values
}

// one is empty if the field is absent.
func (m message) one(field uint64) message {
	if values := m.all(field); len(values) > 0 {
		return values[len(values)-1]
	}
	return nil
}
