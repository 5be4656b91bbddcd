package text

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Files come by way of mail, web pages and terminal logs.
var (
	whitespace = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
	decoration = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	codeFence  = regexp.MustCompile("\n```\\w*")
)

// ReadFile returns a file's content, and refuses more than limit bytes with the remedy.
func ReadFile(path string, limit int, remedy string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) <= limit {
		return content, err
	}
	size := fmt.Sprintf("%d KiB", limit>>10)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return nil, fmt.Errorf("%s is larger than %s; %s", path, size, remedy)
}

// OfFile reads UTF-8, or UTF-16 with a byte-order mark, and drops what copying has added. Lines keep their numbers.
func OfFile(content []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	plain := decoration.ReplaceAllString(whitespace.Replace(string(decoded)), "")
	return codeFence.ReplaceAllString("\n"+plain, "\n")[1:], err
}
