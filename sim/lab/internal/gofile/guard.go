package gofile

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Guard says which of a program's outside actions go through package hook.
type Guard int

const (
	Unguarded Guard = iota
	Watched         // its HTTP requests
	Sealed          // all of them; a program that could bypass the hooks is refused
)

const (
	httpPath       = "net/http"
	sandboxPackage = "sandbox"
	webPackage     = "web"
)

// Unsealable returns the places at which a [Sealed] program could still reach outside its process.
func (f *File) Unsealable() (problems []Problem) {
	refuse := func(at ast.Node, what string) { problems = append(problems, f.problemAt(at, CannotBlock(what))) }
	problems = f.refuseDirective("//go:linkname", CannotBlock("go:linkname"))
	for _, spec := range f.tree.Imports {
		if isDotted(spec) && !harmlessPackages.MatchString(importPath(spec)) {
			refuse(spec, fmt.Sprintf("calls through the dot import of %q", importPath(spec)))
		}
	}
	for _, use := range nodes[*ast.SelectorExpr](f) {
		pkg := f.packageOf(use)
		p, name := policies[pkg], use.Sel.Name
		switch {
		case pkg == "":
			if outsideMembers.MatchString(name) && !isOwnMember(f.names.Uses[use.Sel]) {
				refuse(use, types.ExprString(use))
			}
		case !harmlessPackages.MatchString(pkg) && !p.allowed.MatchString(name) && !p.failing.MatchString(name) && !p.replaced.MatchString(name):
			refuse(use, path.Base(pkg)+"."+name)
		}
	}
	return problems
}

// CannotBlock says why a program that uses something is not run.
func CannotBlock(what string) string {
	return fmt.Sprintf("verify cannot block %s, so the file was not run: with --allow-local, "+
		"its requests to this machine, file writes and programs really happen, in every schedule", what)
}

// isOwnMember reports whether a field or method is certainly defined in the file.
func isOwnMember(member types.Object) bool {
	method, isMethod := member.(*types.Func)
	return member != nil && (!isMethod || !types.IsInterface(method.Signature().Recv().Type()))
}

// isDotted reports whether spec is a dot import, whose names look like the file's own.
func isDotted(spec *ast.ImportSpec) bool { return spec.Name != nil && spec.Name.Name == "." }

// guardHooks returns the edits that put replacements in place of what reaches outside.
func (f *File) guardHooks(guard Guard) (edits []edit) {
	hidesHTTP := func(spec *ast.ImportSpec) bool { return isDotted(spec) && importPath(spec) == httpPath }
	if guard == Unguarded || slices.ContainsFunc(f.tree.Imports, hidesHTTP) {
		return nil
	}
	importing := func(name, pkg string) string {
		if e := f.importing(name, "/"+pkg); !slices.Contains(edits, e) {
			edits = append(edits, e)
		}
		return name
	}
	if f.imports(usesHTTP) {
		importing("_", webPackage) // for the default client
	}
	for _, use := range nodes[*ast.SelectorExpr](f) {
		pkg := f.packageOf(use)
		p, name := policies[pkg], use.Sel.Name
		switch found := p.replaced.MatchString(name); {
		case guard != Sealed && (pkg != httpPath || !found):
		case found:
			stillUsed := "\nvar _ = " // an unused import would not compile
			if replacedTypes.MatchString(name) {
				stillUsed = "\nvar _ *"
			}
			hook := importing(f.unusedName(p.hook), p.hook)
			edits = append(edits, replacing(use.X, hook),
				replacing(use.Sel, cmp.Or(renamed[pkg+"."+name], name)), inserting(f.tree.FileEnd, stillUsed+spell(use)+"\n"))
		case p.failing.MatchString(name):
			call := fmt.Sprintf("%s.Failing(%q, ", importing(f.unusedName(sandboxPackage), sandboxPackage), path.Base(pkg)+"."+name)
			edits = append(edits, inserting(use.Pos(), call), inserting(use.End(), ")"))
		}
	}
	return edits
}

var usesHTTP = listOf(`net/http(/.*)?`)

// These lists say what a sealed program may use. Everything else is refused, including whatever a later Go
// adds to a package that can reach outside the process.

// A list is a set of names. It is compiled on first use, since every child process would otherwise pay for it.
type list func() *regexp.Regexp

// MatchString reports whether the list has the name. A nil list has none.
func (l list) MatchString(name string) bool { return l != nil && l().MatchString(name) }

// listOf matches the whole of any of the patterns, which spaces separate.
func listOf(patterns string) list {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(` + strings.Join(strings.Fields(patterns), "|") + `)$`)
	})
}

// harmlessPackages write only to what they are handed, and open no connection of their own.
var harmlessPackages = listOf(`
	(archive|compress|container|debug|encoding|hash|html|image|index|math|mime|regexp|sync|text|time|unicode)(/.*)?
	bufio bytes cmp context database/sql(/driver)? embed errors expvar flag fmt io io/fs iter log log/slog maps path
	reflect slices sort strconv strings structs unique weak os/signal os/user reentry/sim(/memo)? reentry/tracer
	crypto(/(aes|cipher|des|dsa|ec.*|ed25519|elliptic|fips140|h.*|md5|mlkem|pbkdf2|rand|rc4|rsa|sha.*|subtle|x509.*))?
	go/(ast|build/constraint|constant|doc.*|format|parser|printer|scanner|token|types|version)
	net/(mail|netip|url|http/(cookiejar|httptrace|httputil|pprof))
	runtime(/(debug|metrics|pprof|trace))? testing/(fstest|iotest|quick)`)

// A policy says how to treat each name in a package that can reach outside the process.
type policy struct {
	allowed  list // used as they are
	failing  list // functions that are made to return an error
	replaced list // by what has the same name in the package hook
	hook     string
}

var policies = map[string]policy{
	"os": {
		allowed: listOf(`Args Clearenv DevNull DirEntry Environ Err[A-Z].* Executable Exit Expand(Env)? File(Info|Mode)?
			Get(egid|env|euid|gid|groups|pagesize|pid|ppid|uid|wd) Hostname Interrupt Is[A-Z].* Kill (Link|Path|(New)?Syscall)Error
			LookupEnv Mode[A-Z].* O_[A-Z]+ Path(List)?Separator Pipe ProcessState Readlink SEEK_[A-Z]+ SameFile Setenv Signal
			Std(err|in|out) TempDir Unsetenv User(Cache|Config|Home)Dir`),
		hook: sandboxPackage, replaced: listOf(`Chdir Chmod Chtimes Create CreateTemp DirFS Lstat Mkdir MkdirAll MkdirTemp Open
			OpenFile ReadDir ReadFile Remove RemoveAll Rename Stat Truncate WriteFile`),
	},
	"io/ioutil": {
		allowed: listOf(`Discard NopCloser ReadAll`),
		hook:    sandboxPackage, replaced: listOf(`ReadDir ReadFile TempDir TempFile WriteFile`),
	},
	"path/filepath": {
		allowed: listOf(`Abs Base Clean Dir ErrBadPattern EvalSymlinks Ext (From|To)Slash HasPrefix IsAbs IsLocal Join Localize
			Match Rel (List)?Separator Skip(All|Dir) Split(List)? VolumeName WalkFunc`),
		hook: sandboxPackage, replaced: listOf(`Glob Walk WalkDir`),
	},
	"os/exec": {allowed: listOf(`Err.* ExitError LookPath`), hook: sandboxPackage, replaced: listOf(`Cmd Command CommandContext`)},
	"net": {
		allowed: listOf(`(IP|TCP|UDP|Unix)?(Addr|Conn|Listener) .*Error Err[A-Z].* (TCP|UDP)AddrFromAddrPort Buffers CIDRMask Flag.*
			HardwareAddr IP(Mask|Net|v[46].*)? Interface.* (Join|Split)HostPort KeepAliveConfig MX NS SRV PacketConn Parse.* Pipe`),
		failing: listOf(`Dial(IP|TCP|Timeout|UDP|Unix)? Listen(IP|MulticastUDP|Packet|TCP|UDP|Unix|Unixgram)? Lookup.* Resolve.*Addr`),
		hook:    webPackage, replaced: listOf(`Dialer`),
	},
	httpPath: {
		allowed: listOf(`AllowQuerySemicolons CanonicalHeaderKey Client ConnState Cookie(Jar)? Default.* DetectContentType Dir Err.* FS
			File.* Flusher Get Handle.* Head(er)? Hijacker HTTP2Config .*ContextKey MaxBytes.* Method.* NewFileTransport(FS)?
			NewRequest(WithContext)? (New)?ResponseController (New)?ServeMux NoBody NotFound(Handler)? Parse.* Post(Form)?
			Protocol.* Proxy.* Read(Request|Response) Redirect(Handler)? Request Response(Writer)? RoundTripper SameSite.*
			Serve(Content|File|FileFS|TLS)? SetCookie Stat(e|us).* StripPrefix TimeFormat TimeoutHandler TrailerPrefix`),
		failing: listOf(`ListenAndServe(TLS)?`),
		hook:    webPackage, replaced: listOf(`Transport`),
	},
	"net/http/httptest": {
		allowed: listOf(`DefaultRemoteAddr NewRecorder NewRequest(WithContext)? ResponseRecorder Server`),
		hook:    webPackage, replaced: listOf(`NewServer`),
	},
	"crypto/tls": {
		allowed: listOf(`Certificate.* CipherSuite.* Client.* Config Conn ConnectionState Curve.* .*Error (Load)?X509KeyPair
			NewLRUClientSessionCache NewListener .*ClientCert.* Renegotiat.* Server TLS_.* Version.* X25519.*`),
		failing: listOf(`Dial Listen`),
		hook:    webPackage, replaced: listOf(`DialWithDialer`),
	},
	"net/smtp":        {allowed: listOf(`.*Auth (New)?Client ServerInfo`), failing: listOf(`Dial SendMail`)},
	"net/rpc":         {allowed: listOf(`Call (New)?(Client|Server).* Err.* Register.* Request Response Serve.*`), failing: listOf(`Dial.*`)},
	"net/rpc/jsonrpc": {allowed: listOf(`New(Client|Server).* ServeConn`), failing: listOf(`Dial`)},
	"net/textproto":   {allowed: listOf(`.*MIMEHeader.* (New)?(Conn|Reader|Writer) .*Error Trim.*`), failing: listOf(`Dial`)},
	"log/syslog":      {allowed: listOf(`LOG_.* Priority Writer`), failing: listOf(`Dial New NewLogger`)},
	"syscall":         {allowed: listOf(`(SIG|E|O_)[A-Z0-9]+ Errno Signal Get(pid|ppid|uid) Stat_t SysProcAttr WaitStatus`)},
	"unsafe":          {allowed: listOf(`Alignof Offsetof Sizeof`)},
}

// outsideMembers are the fields and methods that lead outside from a value of an allowed type.
var outsideMembers = listOf(`Chmod Chown ListenAndServe(TLS)? Resolver`)

// renamed has the replacements whose names differ.
var renamed = map[string]string{"io/ioutil.ReadDir": "ReadDirInfo", "io/ioutil.TempDir": "MkdirTemp", "io/ioutil.TempFile": "CreateTemp"}

// replacedTypes are the replaced names that are types. The others are functions.
var replacedTypes = listOf(`Cmd Dialer Transport`)
