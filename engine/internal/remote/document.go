package remote

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"rockygo/internal/store"
)

// The causes of an object that cannot be used, for errors.Is.
var (
	ErrDamaged = errors.New("it is damaged, or is not this program's state")
	ErrNewer   = errors.New("it was written by a newer release")
)

// place is where a record is in a state file.
type place struct{ bucket, key string }

type records map[place][]byte

func (r records) places() []place {
	return slices.SortedFunc(maps.Keys(r), func(a, b place) int { return cmp.Or(cmp.Compare(a.bucket, b.bucket), cmp.Compare(a.key, b.key)) })
}

// document is the remote state. Its object is gzip, whose checksum covers it all, of a line
// of JSON with the header, and then each record's bucket, key and value, each after its length.
type document struct {
	header
	records records
}

type header struct {
	Format int `json:"rocky_state"` // as store.Format
	// Lineage names a series of uploads, and Serial counts them. Both are zero where there is no object.
	Lineage string `json:"lineage"`
	Serial  int    `json:"serial"`
	// Uploads names the last few of the series, the latest first.
	Uploads []string `json:"uploads"`
}

const (
	uploadsNamed = 64
	maxUnpacked  = 2 << 30
)

// successor returns the document that follows d.
func (d *document) successor(content records) *document {
	id := rand.Text()
	earlier := d.Uploads[:min(len(d.Uploads), uploadsNamed-1)]
	return &document{header{store.Format, cmp.Or(d.Lineage, id), d.Serial + 1, append([]string{id}, earlier...)}, content}
}

// stamp identifies one upload.
type stamp struct {
	Lineage string `json:"lineage"`
	Serial  int    `json:"serial"`
	Upload  string `json:"upload"`
}

func (h header) stamp() stamp {
	if len(h.Uploads) == 0 {
		return stamp{}
	}
	return stamp{h.Lineage, h.Serial, h.Uploads[0]}
}

// follows reports whether a document is that upload or was made from it. One that
// was deleted, restored from a backup or written over unseen breaks the series.
func (h header) follows(s stamp) bool {
	since := h.Serial - s.Serial
	return s.Lineage != "" && h.Lineage == s.Lineage && since >= 0 && (since >= len(h.Uploads) || h.Uploads[since] == s.Upload)
}

func (d *document) encode() []byte {
	plain, _ := json.Marshal(d.header) // it holds only strings and numbers
	plain = append(plain, '\n')
	for _, at := range d.records.places() {
		for _, field := range [][]byte{[]byte(at.bucket), []byte(at.key), d.records[at]} {
			plain = append(binary.AppendUvarint(plain, uint64(len(field))), field...)
		}
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(plain) // a buffer takes everything
	_ = packer.Close()
	return packed.Bytes()
}

func decode(data []byte) (*document, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, ErrDamaged
	}
	plain, err := io.ReadAll(io.LimitReader(unpacker, maxUnpacked))
	if err != nil || len(plain) == maxUnpacked {
		return nil, ErrDamaged
	}
	line, rest, _ := bytes.Cut(plain, []byte("\n"))
	d := &document{records: records{}}
	switch err := json.Unmarshal(line, &d.header); {
	case d.Format > store.Format:
		return nil, fmt.Errorf("%w (it has format %d, and this release reads format %d); upgrade rocky", ErrNewer, d.Format, store.Format)
	case err != nil, d.Format < 1, d.Lineage == "", len(d.Uploads) == 0:
		return nil, ErrDamaged
	}
	for len(rest) > 0 {
		var fields [3][]byte
		for i := range fields {
			size, n := binary.Uvarint(rest)
			if n <= 0 || size > uint64(len(rest[n:])) {
				return nil, ErrDamaged
			}
			fields[i], rest = rest[n:][:size], rest[n:][size:]
		}
		d.records[place{string(fields[0]), string(fields[1])}] = fields[2]
	}
	return d, nil
}
