package node

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A seal is the sandbox that a process starts with, for jobs that must not touch the machine.
// The runner redirects or refuses what they do, and Node's permission model stops what it misses.
type seal struct {
	writable string // the only folder that may be written; empty if the process is not sealed
	inspects bool   // it needs the inspector, which the permission model turns off
}

func sealFor(opts Options) seal {
	switch {
	case opts.Scratch == "":
		return seal{}
	case opts.Stays:
		return seal{filepath.Dir(opts.Scratch), opts.Lines}
	}
	return seal{opts.Scratch, opts.Lines}
}

// apply changes the command that starts Node. It returns the modules that NODE_OPTIONS
// would have loaded before the runner, which loads them itself once it guards the process.
func (s seal) apply(cmd *exec.Cmd) (preloads []module, err error) {
	if s.writable == "" {
		return nil, nil
	}
	flags := []string{"--no-addons"}
	if !s.inspects {
		version, err := Version()
		if err != nil {
			return nil, err
		}
		flags = append(flags, permissionFlag(version), "--allow-fs-read=*", "--allow-fs-write="+filepath.Join(s.writable, "*"))
	}
	options, preloads := splitNodeOptions(os.Getenv("NODE_OPTIONS"))
	cmd.Args = slices.Insert(cmd.Args, 1, flags...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), writingVariable.MatchString), "NODE_OPTIONS="+options)
	return preloads, nil
}

func permissionFlag(version string) string {
	var major, minor int
	_, _ = fmt.Sscanf(version, "v%d.%d", &major, &minor) // Version has checked it
	if major < 22 || major == 22 && minor < 13 || major == 23 && minor < 5 {
		return "--experimental-permission"
	}
	return "--permission"
}

var (
	writingVariable = regexp.MustCompile(`^NODE_(V8_COVERAGE|COMPILE_CACHE|REDIRECT_WARNINGS)=`)
	nodeOption      = regexp.MustCompile(`(-[\w-]+)(?:(?:=|\s+)((?:"(?:\\.|[^"])*"|[^\s"-])(?:"(?:\\.|[^"])*"|[^\s"])*))?`)
	// These widen the permission model, open a port, load real keys or have Node itself write a file.
	unsealingOption = regexp.MustCompile(`^--(allow|env.file|inspect|(experimental.)?permission|localstorage|redirect|(cpu|heap).prof|heapsnapshot|report|trace.event|tls.keylog)`)
	unquoted        = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `"`, "")
)

func splitNodeOptions(all string) (kept string, preloads []module) {
	for _, option := range nodeOption.FindAllStringSubmatch(all, -1) {
		switch name := option[1]; {
		case name == "-r" || name == "--require" || name == "--import":
			preloads = append(preloads, module{unquoted.Replace(option[2]), name != "--import"})
		case !unsealingOption.MatchString(name):
			kept += " " + option[0]
		}
	}
	return kept, preloads
}
