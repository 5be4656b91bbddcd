package layering

import (
	"go/ast"
	"path"
	"regexp"
	"strings"
	"testing"
)

// A type of an internal package cannot be named from another module, unless a public package has an alias for it.
func TestEveryInternalTypeInAPublicSignatureHasAnAlias(t *testing.T) {
	internal, packages := map[string]bool{}, map[string][]*ast.File{}
	eachSource(t, func(name string, file *ast.File) {
		if dir := path.Dir(name); importable(dir, file) {
			packages[dir] = append(packages[dir], file)
			for _, spec := range file.Imports {
				imported := strings.Trim(spec.Path.Value, `"`)
				internal[path.Base(imported)] = internal[path.Base(imported)] || strings.HasPrefix(imported, module+"internal/")
			}
		}
	})
	qualified := regexp.MustCompile(`\b([a-z]+)\.[A-Z]\w*`)
	aliased, named := map[string]bool{}, map[string]string{}
	for dir, files := range packages {
		for _, line := range exportedBy(files) {
			for _, match := range qualified.FindAllStringSubmatch(line, -1) {
				switch kind := strings.Fields(line)[1]; {
				case !internal[match[1]] || kind == "const":
				case strings.HasPrefix(kind, "type") && strings.Contains(line, " = "):
					aliased[match[0]] = true
				default:
					named[match[0]] = dir + "." + line
				}
			}
		}
	}
	if len(named) == 0 {
		t.Fatal("no signature names an internal type, so this test reads them wrongly")
	}
	for name, line := range named {
		if !aliased[name] {
			t.Errorf("%s has no alias, and is named by %s", name, line)
		}
	}
}
