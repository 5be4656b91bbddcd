package launcher

import (
	"fmt"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/kballard/go-shellquote"
)

// linePiece is a comment, an operator, a word with its quotes, or the rest after a quote that is not closed.
var linePiece = text.Pattern(`#.*|[;|<>]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;|<>'"\\])+|\S.*`)

// splitLine takes a line as the manual writes it for a shell: with semicolons, a comment and the program's name.
func splitLine(line string) (commands [][]string, err error) {
	var args []string
	for _, piece := range append(linePiece().FindAllString(line, -1), ";") {
		switch {
		case piece == ";" && len(args) > 0:
			commands, args = append(commands, args), nil
		case piece == ";", piece[0] == '#', piece == "isrsim" && len(args) == 0:
		case piece == "|", piece == "<", piece == ">":
			return nil, fmt.Errorf("the lab console is no shell, and takes no %s; run the line from another terminal, or as exec -- sh -c '…'", piece)
		default:
			words, err := shellquote.Split(piece)
			if err != nil {
				return nil, err
			}
			args = append(args, words...)
		}
	}
	return commands, nil
}
