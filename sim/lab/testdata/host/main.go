// Command host is a child for JavaScript and for one program of its own, and otherwise runs the file that it is given.
package main

import (
	"context"
	"log"
	_ "net" // links cgo, as the command line does
	"os"

	"reentry/sim/lab"
)

func main() {
	lab.Serve(lab.Registry{Programs: map[string]any{"stuck": func() { select {} }}})
	program, err := lab.ReadProgram(os.Args[1])
	if err == nil {
		l := lab.Lab{Engine: os.DirFS(os.Args[2]), Home: os.Args[3]}
		_, err = l.Run(context.Background(), lab.Spec{Program: program, Dir: "."})
	}
	if err != nil {
		log.Fatal(err)
	}
}
