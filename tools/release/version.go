package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var versionPattern = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z]+([.-][0-9A-Za-z]+)*)?$`)

// sourceDate is $SOURCE_DATE_EPOCH, or the time of the commit, or outside a repository the present.
func sourceDate() (time.Time, error) {
	epoch := os.Getenv("SOURCE_DATE_EPOCH")
	if epoch == "" {
		epoch, _ = run(nil, "git", "log", "-1", "--format=%ct")
	}
	if epoch == "" {
		return time.Now().UTC().Truncate(time.Second), nil
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q; give seconds since 1970", epoch)
	}
	return time.Unix(seconds, 0).UTC(), nil
}

func chooseVersion(version string, date time.Time) (string, error) {
	if version == "" {
		version, _ = run(nil, "git", "describe", "--tags", "--exact-match", "--match=v[0-9]*", "--dirty")
	}
	if version == "" {
		commit, err := run(nil, "git", "describe", "--always", "--exclude=*", "--dirty")
		if err != nil {
			return "", fmt.Errorf("give --version, since there is no commit to name the release after: %w", err)
		}
		version = "0.0.0-" + date.Format("20060102150405") + "-" + commit
	}
	version = strings.TrimPrefix(version, "v")
	if !versionPattern.MatchString(version) {
		return "", fmt.Errorf("%q is not a version such as 1.2.0 or 1.2.0-rc.1", version)
	}
	return version, nil
}

// debianVersion makes a pre-release sort before its release. To dpkg, a hyphen would begin a revision.
func debianVersion(version string) string {
	return strings.ReplaceAll(strings.Replace(version, "-", "~", 1), "-", ".")
}
