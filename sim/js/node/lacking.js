// What Node's built-in objects have and these do not.

host.lacks(ArrayBuffer.prototype, "ArrayBuffer.prototype.", "maxByteLength resizable resize");
host.lacks(Error, "Error.", "prepareStackTrace stackTraceLimit");
host.lacks(RegExp, "RegExp.", "$1 $2 $3 $4 $5 $6 $7 $8 $9 $& $' $+ $_ $` input lastMatch lastParen leftContext rightContext");
host.lacks(RegExp.prototype, "RegExp.prototype.", "hasIndices unicodeSets");
host.lacks(AbortSignal.prototype, "AbortSignal.prototype.", "dispatchEvent");
host.lacks(console, "console.", "Console clear context createTask dirxml profile profileEnd table timeStamp trace");
host.lacks(
  performance,
  "performance.",
  `addEventListener clearMarks clearMeasures clearResourceTimings dispatchEvent eventLoopUtilization getEntries
  getEntriesByName getEntriesByType mark markResourceTiming measure nodeTiming onresourcetimingbufferfull
  removeEventListener setResourceTimingBufferSize timeOrigin timerify`,
);
host.lacks(
  process,
  "process.",
  `abort addListener allowedNodeEnvironmentFlags arch argv0 assert availableMemory binding chdir config constrainedMemory
  cpuUsage cwd debugPort dlopen domain emit emitWarning eventNames execArgv execPath features getActiveResourcesInfo
  getBuiltinModule getMaxListeners getegid geteuid getgid getgroups getuid hasUncaughtExceptionCaptureCallback initgroups
  kill listenerCount listeners loadEnvFile mainModule moduleLoadList openStdin ppid prependListener prependOnceListener
  rawListeners reallyExit release removeAllListeners report resourceUsage setMaxListeners setSourceMapsEnabled
  setUncaughtExceptionCaptureCallback setegid seteuid setgid setgroups setuid sourceMapsEnabled stdin title umask
  version versions`,
);
host.lacks(process.stdout, "process.stdout.", "cork destroy emit end fd off on once pipe setDefaultEncoding uncork writable");

// esbuild turns a using declaration into calls of these.
for (const name of ["dispose", "asyncDispose"]) Object.defineProperty(Symbol, name, { value: Symbol.for(`nodejs.${name}`) });
