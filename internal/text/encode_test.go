package text

import "testing"

func TestEncodeLikeUndoesDecode(t *testing.T) {
	for _, raw := range []string{"", "aé", "\uFEFFaé", "\xFF\xFEa\x00\x3D\xD8\x1D\xDC", "\xFE\xFF\x00a", "a\x00\xE9\x00", "\x00a\x00\xE9"} {
		file, err := Decode("a.sql", []byte(raw))
		if got := string(EncodeLike([]byte(raw), file.Text)); got != raw || err != nil {
			t.Errorf("%q came back as %q, %v", raw, got, err)
		}
	}
}
