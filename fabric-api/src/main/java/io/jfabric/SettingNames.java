package io.jfabric;

import io.jfabric.spi.Setting;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Warns of variables and properties that are probably misspelt settings. Other libraries use the prefix {@code FI_} too,
 * so a name that is merely unknown passes in silence.
 */
final class SettingNames {
    /** The settings of the libraries above the providers, which discovery cannot ask. */
    private static final List<String> OTHERS = List.of(
            "FI_JOB_DIR",
            "FI_JOB_RANK",
            "FI_JOB_SIZE",
            "FI_JOB_TIMEOUT",
            "FI_JOB_PMIX",
            "FI_JOB_PORT",
            "FI_JOB_KEY",
            "FI_STREAMS_PATHS",
            "FI_STREAMS_SPIN",
            "FI_STREAMS_GREETING_WAIT");

    /** The parts that C libfabric's other providers put in their names, as in {@code FI_SM2_DISABLE_CMA}. */
    private static final Pattern FOREIGN =
            Pattern.compile("FI_(CXI|LNX|LPP|MRAIL|OFI|OPX|PSM[23]|SM2|SOCKETS|TCP|UCX|UDP|USNIC|VERBS)_.*");

    /** A name of this length or more may have two slips, and a shorter one only one. */
    private static final int LONG_NAME = 18;

    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    private SettingNames() {}

    /** Logs each near miss, once in the life of this process. */
    static void warnOfNearMisses(Collection<String> settings) {
        List<String> known = Stream.concat(settings.stream(), OTHERS.stream()).toList();
        for (String variable : System.getenv().keySet()) {
            meantBy(variable, known).ifPresent(meant -> warn("the variable " + variable, meant));
        }
        for (String property : System.getProperties().stringPropertyNames()) {
            meantBy(property, known)
                    .ifPresent(meant -> warn(
                            "the property " + property,
                            Setting.text(meant, "", "").property()));
        }
    }

    private static void warn(String given, String meant) {
        if (WARNED.add(given)) {
            System.getLogger("io.jfabric")
                    .log(Level.WARNING, given + " is not a setting, and has no effect; did you mean " + meant + "?");
        }
    }

    /** Returns the known name that another is a near miss of. */
    static Optional<String> meantBy(String name, List<String> known) {
        if (!Setting.hasPrefix(name)) {
            return Optional.empty();
        }
        String upper = Setting.canonicalName(name);
        if (!upper.matches("FI_\\w{1,64}")
                || known.contains(upper)
                || FOREIGN.matcher(upper).matches()) {
            return Optional.empty();
        }
        return known.stream()
                .filter(setting -> distance(upper, setting) <= (setting.length() < LONG_NAME ? 1 : 2))
                .min(Comparator.comparingInt(setting -> distance(upper, setting)));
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
