package redact

import (
	"bytes"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestAFileInUTF16HidesItsPasswordsToo(t *testing.T) {
	for _, content := range []string{"running-config begin\nconfig\nftp\npassword sesame\n", `{"password": "sesame"}`} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(content))
		if public, differs := File(wide); err != nil || !differs || bytes.Contains(public, []byte("sesame")) {
			t.Errorf("%q becomes %q", content, public)
		}
	}
	image := []byte("isrsim-image 1\r\n\xff\x00pass")
	if public, differs := File(image); differs || !bytes.Equal(public, image) {
		t.Error("bytes that are no text have changed")
	}
}

func TestAPasswordIsHiddenInAnyLetterCase(t *testing.T) {
	for _, key := range []string{"Password", "PASSWORD", "Auth_Passphrase"} {
		fromJSON, _ := File([]byte(`{"` + key + `": "sesame"}`))
		fromYAML := YAML([]byte(key+": sesame\n"), nil)
		if bytes.Contains(fromJSON, []byte("sesame")) || bytes.Contains(fromYAML, []byte("sesame")) {
			t.Errorf("%s becomes %q and %q", key, fromJSON, fromYAML)
		}
	}
}
