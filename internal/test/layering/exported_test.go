package layering

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// surface gathers the declarations of one package. It reads only syntax, so it needs no build.
type surface struct {
	lines         []string
	exportedTypes []string
	// members are each type's exported fields and methods, and embeds its embedded unexported types.
	members, embeds map[string][]string
}

// exportedBy describes each name that a package's users can see, in sorted lines that start with the name.
func exportedBy(files []*ast.File) []string {
	s := surface{members: map[string][]string{}, embeds: map[string][]string{}}
	for _, file := range files {
		dropParameterNames(file)
		for _, declaration := range file.Decls {
			switch declaration := declaration.(type) {
			case *ast.FuncDecl:
				s.addFunc(declaration)
			case *ast.GenDecl:
				s.addGroup(declaration)
			}
		}
	}
	for _, name := range s.exportedTypes {
		s.addMembers(name, name)
	}
	slices.Sort(s.lines)
	return slices.Compact(s.lines) // files for different systems declare the same names
}

func (s *surface) addMembers(outer, from string) {
	for _, member := range s.members[from] {
		s.lines = append(s.lines, outer+"."+member)
	}
	for _, embedded := range s.embeds[from] {
		s.addMembers(outer, embedded)
	}
}

func (s *surface) addFunc(f *ast.FuncDecl) {
	switch signature := types.ExprString(f.Type); {
	case !f.Name.IsExported():
	case f.Recv == nil:
		s.lines = append(s.lines, f.Name.Name+constraints(f.Type.TypeParams)+" "+signature)
	default:
		receiver, kind := f.Recv.List[0].Type, " method "
		if _, pointer := receiver.(*ast.StarExpr); pointer {
			kind = " pointer method "
		}
		s.members[baseName(receiver)] = append(s.members[baseName(receiver)], f.Name.Name+kind+signature)
	}
}

func (s *surface) addGroup(group *ast.GenDecl) {
	var explicit *ast.ValueSpec // a constant without a value repeats the last one that has
	for position, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.addType(spec)
		case *ast.ValueSpec:
			if spec.Type != nil || spec.Values != nil {
				explicit = spec
			}
			for index, name := range spec.Names {
				if name.IsExported() {
					s.lines = append(s.lines, name.Name+" "+describeValue(group.Tok, explicit, index, position))
				}
			}
		}
	}
}

func describeValue(kind token.Token, spec *ast.ValueSpec, index, position int) string {
	line := kind.String()
	if spec.Type != nil {
		line += " " + types.ExprString(spec.Type)
	}
	if index < len(spec.Values) && (kind == token.CONST || spec.Type == nil) {
		line += " = " + types.ExprString(spec.Values[index])
	}
	if strings.Contains(line, "iota") {
		line += fmt.Sprintf(" (%d)", position)
	}
	return line
}

func (s *surface) addType(spec *ast.TypeSpec) {
	name, shape := spec.Name.Name, types.ExprString(spec.Type)
	if structure, is := spec.Type.(*ast.StructType); is {
		shape = "struct"
		for _, field := range structure.Fields.List {
			s.addField(name, field)
		}
	}
	if spec.Assign.IsValid() {
		shape = "= " + shape
	}
	if spec.Name.IsExported() {
		s.lines, s.exportedTypes = append(s.lines, name+" type"+constraints(spec.TypeParams)+" "+shape), append(s.exportedTypes, name)
	}
}

func (s *surface) addField(owner string, field *ast.Field) {
	shape := types.ExprString(field.Type)
	if field.Tag != nil {
		shape += " " + field.Tag.Value
	}
	for _, name := range field.Names {
		if name.IsExported() {
			s.members[owner] = append(s.members[owner], name.Name+" field "+shape)
		}
	}
	switch name := baseName(field.Type); {
	case field.Names != nil:
	case ast.IsExported(name):
		s.members[owner] = append(s.members[owner], name+" embedded "+shape)
	default:
		s.embeds[owner] = append(s.embeds[owner], name)
	}
}

// baseName makes Box of *p.Box[T].
func baseName(expression ast.Expr) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(expression), "*"), "[")
	return name[strings.LastIndex(name, ".")+1:]
}

func constraints(parameters *ast.FieldList) string {
	if parameters == nil {
		return ""
	}
	var list []string
	for _, field := range unnamed(parameters.List) {
		list = append(list, types.ExprString(field.Type))
	}
	return "[" + strings.Join(list, ", ") + "]"
}

// dropParameterNames lets those be changed, since no caller depends on them.
func dropParameterNames(file *ast.File) {
	for node := range ast.Preorder(file) {
		if function, is := node.(*ast.FuncType); is {
			function.Params.List = unnamed(function.Params.List)
			if function.Results != nil {
				function.Results.List = unnamed(function.Results.List)
			}
		}
	}
}

func unnamed(fields []*ast.Field) (plain []*ast.Field) {
	for _, field := range fields {
		for range max(len(field.Names), 1) {
			plain = append(plain, &ast.Field{Type: field.Type})
		}
	}
	return plain
}
