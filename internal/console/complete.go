package console

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/api"
)

// arguments completes each argument of a command in its own way.
func arguments(each ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return each[len(args)](cmd, args, prefix)
	}
}

// names completes to what the running lab has of some kinds.
func (e *env) names(kinds ...chassis.ItemKind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		request := api.NamesRequest{Prefix: prefix}
		for _, kind := range kinds {
			request.Kinds += string(kind) + ","
		}
		names, _ := call(cmd, e, api.Names, request) // with no lab there is nothing to offer
		return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// words completes to a fixed list.
func words(choices ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, prefix string) (matches []string, _ cobra.ShellCompDirective) {
		for _, choice := range choices {
			if strings.HasPrefix(strings.ToLower(choice), strings.ToLower(prefix)) {
				matches = append(matches, choice)
			}
		}
		return matches, cobra.ShellCompDirectiveNoFileComp
	}
}
