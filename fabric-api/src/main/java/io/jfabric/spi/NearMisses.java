package io.jfabric.spi;

import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Warns of variables and properties that are probably misspelt settings. Other libraries use the prefix {@code FI_} too,
 * so a name that is merely unknown passes in silence.
 */
final class NearMisses {

    /** The parts that C libfabric's other providers put in their names, as in {@code FI_SM2_DISABLE_CMA}. */
    private static final Pattern FOREIGN =
            Pattern.compile("FI_(CXI|LNX|LPP|MRAIL|OFI|OPX|PSM[23]|SM2|SOCKETS|TCP|UCX|UDP|USNIC|VERBS)_.*");

    /** A name of this length or more may have two slips, and a shorter one only one. */
    private static final int LONG_NAME = 18;

    /** The names of the settings that have been defined. Those that resemble each other are defined together. */
    static final Set<String> DEFINED = ConcurrentHashMap.newKeySet();

    private static final Set<String> CHECKED = ConcurrentHashMap.newKeySet();

    private NearMisses() {}

    /** Logs each near miss of a setting once. Variables never change, but a program may set a property between two reads. */
    static void warnOnce(Setting<?> setting) {
        if (CHECKED.add(setting.name())) {
            warn(System.getenv().keySet(), "variable", setting.name());
        }
        for (Object key : System.getProperties().keySet()) {
            if (key instanceof String name
                    && Setting.hasPrefix(name)
                    && CHECKED.add(String.join(" ", setting.name(), name))) {
                warn(Set.of(name), "property", setting.property());
            }
        }
    }

    private static void warn(Set<String> names, String kind, String meant) {
        for (String name : names) {
            if (Setting.hasPrefix(name) && isNearMiss(Setting.canonicalName(name), Setting.canonicalName(meant))) {
                String warning = "the " + kind + " " + name + " is not a setting, and has no effect";
                System.getLogger("io.jfabric").log(Level.WARNING, warning + "; did you mean " + meant + "?");
            }
        }
    }

    private static boolean isNearMiss(String name, String setting) {
        return name.matches("FI_\\w{1,64}")
                && !DEFINED.contains(name)
                && !FOREIGN.matcher(name).matches()
                && distance(name, setting) <= (setting.length() < LONG_NAME ? 1 : 2);
    }

    /** Counts the letters that must be added, dropped, replaced or swapped to make one name the other. */
    private static int distance(String first, String second) {
        int[][] slips = new int[first.length() + 1][second.length() + 1];
        for (int i = 0; i <= first.length(); i++) {
            for (int j = 0; j <= second.length(); j++) {
                if (i == 0 || j == 0) {
                    slips[i][j] = i + j;
                    continue;
                }
                int replaced = slips[i - 1][j - 1] + (first.charAt(i - 1) == second.charAt(j - 1) ? 0 : 1);
                slips[i][j] = Math.min(replaced, 1 + Math.min(slips[i - 1][j], slips[i][j - 1]));
                if (i > 1
                        && j > 1
                        && first.charAt(i - 1) == second.charAt(j - 2)
                        && first.charAt(i - 2) == second.charAt(j - 1)) {
                    slips[i][j] = Math.min(slips[i][j], slips[i - 2][j - 2] + 1);
                }
            }
        }
        return slips[first.length()][second.length()];
    }
}
