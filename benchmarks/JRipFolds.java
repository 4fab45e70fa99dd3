import java.io.BufferedReader;
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

/** Cross-validates JRip -N 32 on an ARFF table. Each line of the second file gives every row's fold, for one seed. */
public class JRipFolds {
    public static void main(String[] arguments) throws Exception {
        Instances table = new Instances(new BufferedReader(new FileReader(arguments[0])));
        table.setClassIndex(table.numAttributes() - 1);
        int boundary = table.classAttribute().indexOfValue("midcadence");
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        int seed = 0;
        for (String folds : Files.readAllLines(Path.of(arguments[1]))) {
            seed++;
            for (char held = '0'; held < '5'; held++) {
                Instances training = new Instances(table, 0);
                for (int row = 0; row < table.numInstances(); row++) {
                    if (folds.charAt(row) != held) training.add(table.instance(row));
                }
                JRip learner = new JRip();
                learner.setMinNo(32);
                learner.setSeed(seed);
                long start = clock.getCurrentThreadCpuTime();
                learner.buildClassifier(training);
                double seconds = (clock.getCurrentThreadCpuTime() - start) / 1e9;
                int hits = 0, found = 0, marked = 0;
                for (int row = 0; row < table.numInstances(); row++) {
                    if (folds.charAt(row) != held) continue;
                    boolean guess = learner.classifyInstance(table.instance(row)) == boundary;
                    boolean truth = table.instance(row).classValue() == boundary;
                    if (guess && truth) hits++;
                    if (guess) found++;
                    if (truth) marked++;
                }
                int rules = learner.getRuleset().size() - 1;
                System.out.println(hits + " " + found + " " + marked + " " + rules + " " + seconds);
            }
        }
    }
}
