/**
 * Linux, through {@code java.lang.foreign}, on x86-64 and aarch64.
 *
 * <p>Every call goes through {@code Syscall}. The other classes each wrap one kernel object, and report failure as an
 * {@link io.jfabric.os.OsException}. Every descriptor is opened close-on-exec, and no use of a mapping after its close
 * can crash the JVM.
 */
package io.jfabric.os;
