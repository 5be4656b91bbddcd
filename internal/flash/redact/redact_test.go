package redact

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestAFileInUTF16HidesItsPasswordsToo(t *testing.T) {
	for _, content := range []string{"running-config begin\nconfig\nftp\npassword sesame\n", `{"password": "sesame"}`} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(content))
		if public, differs := File(wide); err != nil || !differs || bytes.Contains(asText(public), []byte("sesame")) {
			t.Errorf("%q becomes %q", content, public)
		}
	}
	if image := []byte("isrsim-image 1\n\xff\x00pass"); !bytes.Equal(asText(image), image) {
		t.Error("bytes that are no text have changed")
	}
}

func TestAnExercisesStepsHideTheirPasswords(t *testing.T) {
	public := string(YAML([]byte("setup:\n  - cli: [config, snmp, user add bob sha sesame-one aes sesame-two, exit, ftp, password sesame-three, password update admin]\n")))
	if strings.Contains(public, "sesame") || !strings.Contains(public, "user add bob sha not-recorded aes not-recorded") || !strings.Contains(public, "password update admin") {
		t.Error(public)
	}
}
